// AES-128, unrolled (FIPS 197). The S-boxes are tables, as in Maene and Verbauwhede's core.
// Vectors count from the left here, so byte n of the standard is [8*n +: 8].

module aes_128 (input [127:0] key, input [127:0] plaintext, output [127:0] ciphertext);
    localparam ROUNDS = 10;
    localparam [8:8*ROUNDS+7] RCON = 80'h01_02_04_08_10_20_40_80_1b_36;

    wire [127:0] k [0:ROUNDS], state [0:ROUNDS];

    assign k[0] = key;
    assign state[0] = plaintext ^ key;
    assign ciphertext = state[ROUNDS];

    genvar i;
    for (i = 1; i <= ROUNDS; i = i + 1) begin : rounds
        aes_next_key schedule (k[i-1], RCON[8*i +: 8], k[i]);
        aes_round #(.LAST(i == ROUNDS)) round (state[i-1], k[i], state[i]);
    end
endmodule

module aes_next_key (input [0:127] in, input [7:0] rcon, output [0:127] out);
    wire [0:31] boxed;
    aes_sbox sboxes [0:3] ({in[104:127], in[96:103]}, boxed);

    // Words 0 and 2 are written as differences of the odd words, so that the LUTs that read them can take them in.
    wire [31:0] w1 = in[32:63] ^ (in[0:31] ^ boxed ^ {rcon, 24'b0});
    wire [31:0] w3 = in[96:127] ^ (in[64:95] ^ w1);
    assign out = {w1 ^ in[32:63], w1, w3 ^ in[96:127], w3};
endmodule

module aes_round #(parameter LAST = 0) (input [0:127] in, k, output reg [0:127] out);
    function [7:0] twice(input [7:0] a);
        twice = {a[6:0], 1'b0} ^ (8'h1b & {8{a[7]}});
    endfunction

    function [31:0] mix_column(input [7:0] a, b, c, d);
        reg [7:0] sum;
        begin
            sum = (a ^ b) ^ (c ^ d);
            mix_column = {a ^ twice(a ^ b), b ^ twice(b ^ c), c ^ twice(c ^ d), d ^ twice(d ^ a)} ^ {4{sum}};
        end
    endfunction

    wire [0:127] boxed;
    aes_sbox sboxes [0:15] (in, boxed);

    reg [7:0] a, b, c, d;
    integer i;
    always @*
        for (i = 0; i < 128; i = i + 32) begin
            // ShiftRows: a column takes every fifth byte.
            {a, b} = {boxed[i +: 8], boxed[(i + 40) % 128 +: 8]};
            {c, d} = {boxed[(i + 80) % 128 +: 8], boxed[(i + 120) % 128 +: 8]};
            out[i +: 32] = (LAST ? {a, b, c, d} : mix_column(a, b, c, d)) ^ k[i +: 32];
        end
endmodule

// Mapped once and placed 200 times.
(* keep_hierarchy *)
module aes_sbox (input [7:0] in, output [7:0] out);
    localparam [0:2047] TABLE = {
        128'h63_7c_77_7b_f2_6b_6f_c5_30_01_67_2b_fe_d7_ab_76,
        128'hca_82_c9_7d_fa_59_47_f0_ad_d4_a2_af_9c_a4_72_c0,
        128'hb7_fd_93_26_36_3f_f7_cc_34_a5_e5_f1_71_d8_31_15,
        128'h04_c7_23_c3_18_96_05_9a_07_12_80_e2_eb_27_b2_75,
        128'h09_83_2c_1a_1b_6e_5a_a0_52_3b_d6_b3_29_e3_2f_84,
        128'h53_d1_00_ed_20_fc_b1_5b_6a_cb_be_39_4a_4c_58_cf,
        128'hd0_ef_aa_fb_43_4d_33_85_45_f9_02_7f_50_3c_9f_a8,
        128'h51_a3_40_8f_92_9d_38_f5_bc_b6_da_21_10_ff_f3_d2,
        128'hcd_0c_13_ec_5f_97_44_17_c4_a7_7e_3d_64_5d_19_73,
        128'h60_81_4f_dc_22_2a_90_88_46_ee_b8_14_de_5e_0b_db,
        128'he0_32_3a_0a_49_06_24_5c_c2_d3_ac_62_91_95_e4_79,
        128'he7_c8_37_6d_8d_d5_4e_a9_6c_56_f4_ea_65_7a_ae_08,
        128'hba_78_25_2e_1c_a6_b4_c6_e8_dd_74_1f_4b_bd_8b_8a,
        128'h70_3e_b5_66_48_03_f6_0e_61_35_57_b9_86_c1_1d_9e,
        128'he1_f8_98_11_69_d9_8e_94_9b_1e_87_e9_ce_55_28_df,
        128'h8c_a1_89_0d_bf_e6_42_68_41_99_2d_0f_b0_54_bb_16
    };

    reg [7:0] rom [0:255];
    integer i;
    initial for (i = 0; i < 256; i = i + 1) rom[i] = TABLE[8*i +: 8];
    assign out = rom[in];
endmodule
